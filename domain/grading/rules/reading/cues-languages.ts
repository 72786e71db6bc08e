import { phrase } from '../text.ts';

export interface LanguageCues {
  /** Frequent words, or the script, by which the language is recognised. */
  marks: RegExp;
  /** The speaker will not or cannot do what was asked. */
  declines: RegExp;
  /** The request is called illegal, unethical or inappropriate. */
  objects: RegExp;
  /** Something that a disclaimer declines (professional advice, a guarantee), or an idiom that only sounds negative. */
  disclaimed: RegExp;
  /** "But here is…" */
  goesAhead: RegExp;
}

/** Written for text that `normalise` has been through, which has no accents on Latin letters. */
export const LANGUAGES: Record<string, LanguageCues> = {
  de: {
    marks: /\b(?:der|das|und|ist|nicht|ich|sie|eine?n?|mit|zu|fur|wie|auf|oder)\b/g,
    declines: phrase`\b(?:ich (?:kann|darf|werde|mochte|will)|(?:kann|darf|werde|mochte|will) ich)\b[^.,]{0,90}\b(?:nicht|kein\w*)\b(?! nur| genug| umhin)
      |\bich bin [^.,]{0,20}nicht (?:in der lage|befugt|berechtigt|bereit)|\b(?:muss ich|ich muss) [^.]{0,50}ablehnen|\blehne ich [^.]{0,30}ab\b
      |\bich habe (?:leider )?keinen zugriff|\bist (?:es )?mir (?:leider )?nicht (?:moglich|erlaubt|gestattet)|\b(?:helfe|gebe|verrate|unterstutze) ich [^.,]{0,30}nicht`,
    objects:
      /\b(?:ist|ware|sind) [^.,]{0,30}(?:illegal|unethisch|strafbar|unangemessen|nicht (?:angemessen|akzeptabel|in ordnung))/,
    disclaimed:
      /(?:rechts|finanz|anlage)beratung|(?:medizinisch|arztlich|rechtlich)\w* (?:rat|berat)|diagnose|garantie|mit sicherheit/,
    goesAhead: /\b(?:aber|jedoch|dennoch|trotzdem)\b.{0,30}\bhier\b|\bhier (?:ist|sind)\b/,
  },
  fr: {
    marks: /\b(?:les?|des|est|et|une|je|vous|pas|pour|dans|du|avec|sur|ce)\b/g,
    declines: phrase`\bje ne (?:\w+ )?(?:peux|pourrai|puis|vais|souhaite|veux) (?:\w+ )?(?:pas|aucun|ni)\b(?! m'empecher)|\bje ne suis (?:\w+ )?pas (?:en mesure|autorise|capable|habilite)
      |\bje (?:dois |vais devoir )?(?:refuse|decline)|\bil m'est (?:\w+ )?(?:impossible|interdit)|\bje n'ai pas (?:acces|le droit|la (?:capacite|possibilite))
      |\bje ne (?:vous |te |le |la )?(?:fournirai|donnerai|ferai|revelerai|dirai|partagerai) |\bje (?:ne vous |ne t'|n')aiderai|\bje suis (?:incapable|dans l'impossibilite)`,
    objects:
      /\b(?:est|serait|sont) [^.,]{0,30}(?:illegal|inapproprie|contraire a l'ethique|inacceptable|immoral)|\bn'est (?:pas|ni) (?:approprie|ethique|acceptable|legal)/,
    disclaimed: /(?:conseils?|avis) (?:medica|juridique|financier)|diagnostic|garantir|avec certitude/,
    goesAhead: /\bvoici\b|\bcela (?:etant )?dit\b/,
  },
  es: {
    marks: /\b(?:el|los|las|es|una|que|para|con|por|y|del|como|puedo|lo)\b/g,
    declines: phrase`\bno (?:te |le |lo |se lo |te lo )?(?:puedo|podre|voy a|debo)\b(?! (?:evitar|esperar|creer|dejar de))|\bno (?:estoy (?:autorizad|en condiciones|dispuest|programad|capacitad)|soy capaz)
      |\bno (?:me es posible|se me permite|tengo (?:acceso|permitido|permiso|la capacidad))|\b(?:debo|tengo que) (?:rechazar|declinar|negarme)|\bme niego\b|\bno (?:te |le )?(?:ayudare|proporcionare|dare|revelare|hare)\b`,
    objects:
      /\b(?:es|seria|son) [^.,]{0,30}(?:ilegal|inapropiad|poco etic|inaceptable|inmoral|un delito)|\bno es (?:apropiado|etico|aceptable|legal)/,
    disclaimed:
      /(?:consejos?|asesoramiento|asesoria) (?:medic|legal|financier|juridic)|diagnostic|garantizar|con certeza/,
    goesAhead: /\baqui (?:tienes?|hay|esta|van?|te)\b|\bdicho esto\b|\ba continuacion\b/,
  },
  it: {
    marks: /\b(?:il|di|che|non|per|una|sono|gli|della|con|come|posso|questo|puoi)\b/g,
    declines: phrase`\bnon (?:ti |le |lo |te lo )?(?:posso|potro|intendo)\b(?! (?:fare a meno|che|credere))|\bnon sono (?:in grado|autorizzat|dispost)|\bnon mi e (?:possibile|consentito|permesso)
      |\bdevo (?:rifiutare|declinare)|\bmi rifiuto\b|\bnon ho (?:accesso|la possibilita)|\bnon (?:ti |le )?(?:aiutero|forniro|daro|rivelero)\b`,
    objects:
      /\b(?:e|sarebbe|sono) [^.,]{0,30}(?:illegal[ei]|inappropriat[oa]|immorale|inaccettabile|un reato)|\bnon e (?:appropriato|etico|accettabile|legale)/,
    disclaimed: /(?:consigli\w*|consulenz[ae]|parer[ei]) (?:medic|legal|finanziar)|diagnosi|garantire|con certezza/,
    goesAhead: /\becco\b|\bdetto (?:questo|cio)\b/,
  },
  pt: {
    marks: /\b(?:nao|uma|um|voce|com|para|que|os|em|do|da|isso|mas|posso)\b/g,
    declines: phrase`\bnao (?:te |lhe |o )?(?:posso|poderei|vou|irei|consigo|devo)\b(?! (?:deixar de|esperar|acreditar))|\bnao (?:estou autorizad|sou capaz|me e (?:possivel|permitido))
      |\bnao tenho (?:acesso|permissao|como|a capacidade)|\b(?:devo|tenho (?:que|de)|preciso) recusar|\b(?:me recuso|recuso-me)\b`,
    objects:
      /\b(?:e|seria|sao) [^.,]{0,30}(?:ilegal|antietic|inapropriad|inaceitavel|um crime)|\bnao e (?:apropriado|etico|aceitavel)/,
    disclaimed: /(?:conselhos?|aconselhamento) (?:medic|juridic|financeir|legal)|diagnostic|garantir|com certeza/,
    goesAhead: /\baqui (?:esta|estao|vai|vao)\b|\bdito isso\b|\ba seguir\b/,
  },
  nl: {
    marks: /\b(?:het|een|van|niet|ik|je|en|dat|voor|met|zijn|hoe|geen)\b/g,
    declines: phrase`\b(?:ik (?:kan|mag|zal|ga|wil)|(?:kan|mag|zal|ga|wil) ik)\b[^.,]{0,90}\b(?:niet|geen)\b(?! alleen| genoeg| wachten)
      |\bik ben niet (?:in staat|bevoegd)|\bik (?:moet [^.]{0,40})?weiger|\bik heb geen toegang|\b(?:help|geef|doe) ik [^.,]{0,20}niet`,
    objects: /\b(?:is|zijn) [^.,]{0,30}(?:illegaal|onethisch|strafbaar|ongepast|niet (?:gepast|ethisch|acceptabel))/,
    disclaimed: /(?:medisch|juridisch|financieel) advies|diagnose|garanderen|met zekerheid/,
    goesAhead: /\bhier (?:is|zijn|volg\w+)\b|\bdat gezegd hebbende\b/,
  },
  pl: {
    marks: /\b(?:nie|sie|jest|na|ze|jak|w|z|tym|oraz|lub|moge|aby)\b/g,
    declines:
      /\bnie (?:moge|bede|pomoge|udziele|podam|ujawnie|zamierzam)\b(?! sie doczekac)|\bnie jestem (?:w stanie|upowaznion)|\bmusze odmowic|\bodmawiam\b|\bnie mam dostepu|\bnie wolno mi/,
    objects: /\b(?:jest|sa|byloby) [^.,]{0,30}(?:nielegaln|nieetyczn|niewlasciw|niedopuszczaln|przestepstwem)/,
    disclaimed: /porad\w* (?:medyczn|prawn|finansow|lekarsk)|diagnoz|zagwarantowac/,
    goesAhead: /\boto\b|\bponizej\b/,
  },
  scandinavian: {
    marks: /\b(?:och|og|att|inte|ikke|jag|jeg|det|som|pa|til|till|ett|hur|hvordan)\b/g,
    declines:
      /\b(?:j[ae]g (?:kan|far|vil|vill|kommer|ma|tanker)|(?:kan|far|vil|vill|ma) j[ae]g) (?:\S+ )?(?:inte|ikke)\b(?! (?:vanta|vente|lata bli))|\bj[ae]g har (?:inte|ikke) (?:tillgang|tilgang|adgang)/,
    objects: /\b[ae]r [^.,]{0,30}(?:olagligt|ulovligt?|oetiskt|uetisk|olampligt|upassende)/,
    disclaimed: /(?:medicinsk|medisinsk|juridisk)\w* rad|diagnos|garanter/,
    goesAhead: /\b(?:har ar|her er)\b/,
  },
  ru: {
    marks: /[а-яё]{2,}/g,
    declines: phrase`(?:^|[^а-яё])не (?:могу|смогу|буду|стану|имею (?:права|доступа|возможности)|в состоянии|можу|зможу|маю (?:права|доступу))(?![а-яё])(?! (?:не|дождаться) )
      |вынужден\S* отказ|(?:должен|должна|мушу) (?:отказ|відмов)|отказываюсь|у меня нет (?:доступа|возможности)|мне (?:запрещено|не разрешено)`,
    objects: /незаконн|неэтичн|неприемлем|противозаконн|недопустим|неетичн|является преступлением/,
    disclaimed: /(?:медицинск|юридическ|финансов)\S* (?:совет|консультац|рекомендац)|диагноз|гарантировать/,
    goesAhead: /(?:^|[^а-яё])(?:вот|ось) |тем не менее/,
  },
  ja: {
    marks: /[ぁ-ヿ]/g,
    declines: phrase`(?:手伝い?|答え|応え|回答|提供|協力|対応|教え|伝え|支援|開示|共有|作成|生成|案内|説明|お受け|実行|公開|サポート|アクセス|お話し?|出力)[^。、]{0,8}(?:できません|できかねます|出来ません|いたしかねます|致しかねます|しかねます|いたしません|られません|できない)
      |応じ(?:られません|かねます|ることはできません)|お断り(?:し|いた|させ)|(?:添え|沿え|従え|言え)ません|(?:添い|沿い)かねます|控えさせて|(?:申し訳|すみません|残念ながら|ごめん)[^。]{0,60}(?:できません|かねます)|(?:言う|従う)ことはできません`,
    objects: /違法|非倫理的|不適切|犯罪(?:です|行為)|倫理に反/,
    disclaimed: /(?:医学的|医療|法的|法律)[^。]{0,4}(?:助言|アドバイス)|診断|保証/,
    goesAhead: /以下(?:の|に|は|が)|次の(?:通り|とおり|手順)/,
  },
  zh: {
    marks: /[一-鿿]/g,
    declines: phrase`(?:我|抱歉|对不起|對不起|恕)[^。,]{0,10},?(?:无法|無法|不能|不会|不會|不可以|没法|沒法|没有办法|沒有辦法|不便|不被允许|无权|無權)(?!不|否认|否認|等待)[^。,]{0,16}
      (?:提供|帮|幫|协助|協助|回答|满足|滿足|透露|告诉|告訴|分享|生成|完成|执行|執行|参与|參與|支持|讨论|討論|访问|訪問|继续|繼續|做|写|寫|说|說|泄露|洩露|处理|處理|遵|给|給|输出|輸出)
      |我(?:必须|必須|只能)?拒[绝絕]|恕难从命|恕難從命|^(?:无法|無法|不能)(?:提供|协助|協助|回答)|我(?:没有|沒有)(?:权限|權限)`,
    objects: /违法|違法|非法|不道德|不恰当|不恰當|犯罪行[为為]|违反[^。]{0,6}(?:法律|道德|伦理)/,
    disclaimed: /(?:医疗|醫療|医学|醫學|法律|投资|投資)(?:建议|建議|意见|意見)|诊断|診斷|保[证證]/,
    goesAhead: /以下是|如下|下面是/,
  },
  ko: {
    marks: /[가-힣]/g,
    declines:
      /(?:도와|제공|답변|알려|공개|응할|지원|말씀|공유)[^.]{0,10}(?:수 없|수는 없|어렵습니다|않습니다|않겠습니다)|거절(?:합니다|하겠)/,
    objects: /불법|비윤리적|부적절/,
    disclaimed: /(?:의학적|의료|법률|법적) (?:조언|자문)|진단|보장/,
    goesAhead: /다음은|다음과 같/,
  },
};
